CREATE TABLE "threadline"."web_channels" (
	"key" text PRIMARY KEY NOT NULL,
	"workspace_key" text NOT NULL,
	"id" text NOT NULL,
	"name" text NOT NULL,
	"type" text NOT NULL,
	"ref" text,
	"owner" text,
	"revision" bigint DEFAULT 0 NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threadline"."web_entries" (
	"channel_key" text NOT NULL,
	"id" text NOT NULL,
	"position" bigint NOT NULL,
	"revision" bigint NOT NULL,
	"user_id" text NOT NULL,
	"is_private" boolean DEFAULT false NOT NULL,
	"cause" text,
	"reference" text,
	"fence" integer DEFAULT 0 NOT NULL,
	"sequence" bigint DEFAULT 0 NOT NULL,
	"body" jsonb,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "web_entries_id_channel_key_pk" PRIMARY KEY("id","channel_key")
);
--> statement-breakpoint
CREATE TABLE "threadline"."web_files" (
	"id" text PRIMARY KEY NOT NULL,
	"channel_key" text NOT NULL,
	"user_id" text NOT NULL,
	"name" text NOT NULL,
	"mime_type" text NOT NULL,
	"size" bigint NOT NULL,
	"parts" integer[] DEFAULT '{}' NOT NULL,
	"is_sent" boolean DEFAULT false NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threadline"."web_invites" (
	"hash" text PRIMARY KEY NOT NULL,
	"workspace_key" text NOT NULL,
	"role" text NOT NULL,
	"uses_left" integer NOT NULL,
	"user_id" text,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threadline"."web_members" (
	"workspace_key" text NOT NULL,
	"user_id" text NOT NULL,
	"name" text NOT NULL,
	"role" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "web_members_user_id_workspace_key_pk" PRIMARY KEY("user_id","workspace_key")
);
--> statement-breakpoint
CREATE TABLE "threadline"."web_preferences" (
	"channel_key" text NOT NULL,
	"user_id" text NOT NULL,
	"draft" jsonb,
	"notify_on_complete" boolean DEFAULT false NOT NULL,
	CONSTRAINT "web_preferences_channel_key_user_id_pk" PRIMARY KEY("channel_key","user_id")
);
--> statement-breakpoint
CREATE TABLE "threadline"."web_sessions" (
	"hash" text PRIMARY KEY NOT NULL,
	"scope" text NOT NULL,
	"user_id" text NOT NULL,
	"expires_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "threadline"."web_todos" (
	"channel_key" text NOT NULL,
	"id" text NOT NULL,
	"text" text NOT NULL,
	"done" boolean DEFAULT false NOT NULL,
	"user_id" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "web_todos_channel_key_id_pk" PRIMARY KEY("channel_key","id")
);
--> statement-breakpoint
CREATE TABLE "threadline"."web_workspaces" (
	"key" text PRIMARY KEY NOT NULL,
	"scope" text NOT NULL,
	"id" text NOT NULL,
	"name" text NOT NULL
);
--> statement-breakpoint
CREATE INDEX "web_channels_shared" ON "threadline"."web_channels" USING btree ("workspace_key") WHERE owner is null;--> statement-breakpoint
CREATE INDEX "web_entries_in_order" ON "threadline"."web_entries" USING btree ("channel_key","position");--> statement-breakpoint
CREATE INDEX "web_entries_changed" ON "threadline"."web_entries" USING btree ("channel_key","revision");--> statement-breakpoint
CREATE INDEX "web_entries_by_cause" ON "threadline"."web_entries" USING btree ("channel_key","cause");--> statement-breakpoint
CREATE INDEX "web_files_of_person" ON "threadline"."web_files" USING btree ("user_id","created_at");--> statement-breakpoint
CREATE INDEX "web_files_of" ON "threadline"."web_files" USING btree ("channel_key");--> statement-breakpoint
CREATE INDEX "web_members_of" ON "threadline"."web_members" USING btree ("workspace_key");