CREATE TABLE "threadline"."turn_hours" (
	"hour" timestamp with time zone NOT NULL,
	"bot" text NOT NULL,
	"turns" integer NOT NULL,
	"answered" integer NOT NULL,
	"failed" integer NOT NULL,
	"unpriced" integer NOT NULL,
	"input_tokens" bigint NOT NULL,
	"output_tokens" bigint NOT NULL,
	"cost_usd" double precision NOT NULL,
	"first_text_bins" integer[] NOT NULL,
	"total_bins" integer[] NOT NULL,
	CONSTRAINT "turn_hours_hour_bot_pk" PRIMARY KEY("hour","bot")
);
--> statement-breakpoint
CREATE TABLE "threadline"."uncounted_turns" (
	"turn_id" bigint PRIMARY KEY NOT NULL,
	"bot" text NOT NULL,
	"started_at" timestamp with time zone NOT NULL,
	"status" text NOT NULL,
	"input_tokens" integer NOT NULL,
	"output_tokens" integer NOT NULL,
	"cost_usd" double precision,
	"first_text_ms" integer,
	"total_ms" double precision NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threadline"."admin_actions" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "threadline"."admin_actions_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"bot" text NOT NULL,
	"method" text NOT NULL,
	"path" text NOT NULL,
	"status" integer NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threadline"."alerts" (
	"bot" text NOT NULL,
	"kind" text NOT NULL,
	"sent_at" timestamp with time zone DEFAULT now() NOT NULL,
	"held" integer DEFAULT 0 NOT NULL,
	"reported" integer DEFAULT 0 NOT NULL,
	CONSTRAINT "alerts_bot_kind_pk" PRIMARY KEY("bot","kind")
);
--> statement-breakpoint
CREATE TABLE "threadline"."erasure_marks" (
	"erasure_id" bigint NOT NULL,
	"kind" text NOT NULL,
	"value" text NOT NULL,
	CONSTRAINT "erasure_marks_erasure_id_kind_value_pk" PRIMARY KEY("erasure_id","kind","value")
);
--> statement-breakpoint
CREATE TABLE "threadline"."erasures" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "threadline"."erasures_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"bot" text NOT NULL,
	"kind" text NOT NULL,
	"subject" text NOT NULL,
	"phase" integer DEFAULT 0 NOT NULL,
	"cursor" jsonb,
	"quiet_at" timestamp with time zone,
	"stepped_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threadline"."budgets" (
	"key" text PRIMARY KEY NOT NULL,
	"used" double precision NOT NULL,
	"ends_at" timestamp with time zone NOT NULL,
	"told" jsonb DEFAULT '{}'::jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threadline"."holds" (
	"key" text NOT NULL,
	"holder" text NOT NULL,
	"amount" double precision NOT NULL,
	"charged" double precision NOT NULL,
	"lapses_at" timestamp with time zone NOT NULL,
	CONSTRAINT "holds_key_holder_pk" PRIMARY KEY("key","holder")
);
--> statement-breakpoint
CREATE TABLE "threadline"."pauses" (
	"bot" text NOT NULL,
	"name" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "pauses_bot_name_pk" PRIMARY KEY("bot","name")
);
--> statement-breakpoint
CREATE TABLE "threadline"."schedules" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "threadline"."schedules_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"bot" text NOT NULL,
	"key" text NOT NULL,
	"owner" text NOT NULL,
	"conversation_id" text NOT NULL,
	"text" text NOT NULL,
	"cron" text,
	"time_zone" text NOT NULL,
	"message" jsonb NOT NULL,
	"next_at" timestamp with time zone,
	"failures" integer DEFAULT 0 NOT NULL,
	"stopped_for" text,
	"ended_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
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
ALTER TABLE "threadline"."turns" ADD COLUMN "reason" text;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "events" jsonb;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "input_tokens" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "output_tokens" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "cost_usd" double precision;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "first_text_ms" integer;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "continues" text;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "side_effects" jsonb;--> statement-breakpoint
ALTER TABLE "threadline"."erasure_marks" ADD CONSTRAINT "erasure_marks_erasure_id_erasures_id_fk" FOREIGN KEY ("erasure_id") REFERENCES "threadline"."erasures"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "admin_actions_of_bot" ON "threadline"."admin_actions" USING btree ("bot","created_at");--> statement-breakpoint
CREATE UNIQUE INDEX "erasures_of_subject" ON "threadline"."erasures" USING btree ("bot","kind","subject");--> statement-breakpoint
CREATE INDEX "holds_of_holder" ON "threadline"."holds" USING btree ("holder");--> statement-breakpoint
CREATE UNIQUE INDEX "schedules_by_key" ON "threadline"."schedules" USING btree ("bot","key");--> statement-breakpoint
CREATE INDEX "schedules_of_owner" ON "threadline"."schedules" USING btree ("bot","owner");--> statement-breakpoint
CREATE INDEX "schedules_of_conversation" ON "threadline"."schedules" USING btree ("conversation_id");--> statement-breakpoint
CREATE INDEX "web_channels_shared" ON "threadline"."web_channels" USING btree ("workspace_key") WHERE owner is null;--> statement-breakpoint
CREATE INDEX "web_entries_in_order" ON "threadline"."web_entries" USING btree ("channel_key","position");--> statement-breakpoint
CREATE INDEX "web_entries_changed" ON "threadline"."web_entries" USING btree ("channel_key","revision");--> statement-breakpoint
CREATE INDEX "web_entries_by_cause" ON "threadline"."web_entries" USING btree ("channel_key","cause");--> statement-breakpoint
CREATE INDEX "web_files_of_person" ON "threadline"."web_files" USING btree ("user_id","created_at");--> statement-breakpoint
CREATE INDEX "web_files_of" ON "threadline"."web_files" USING btree ("channel_key");--> statement-breakpoint
CREATE INDEX "web_members_of" ON "threadline"."web_members" USING btree ("workspace_key");--> statement-breakpoint
CREATE INDEX "messages_redone" ON "threadline"."messages" USING btree ((details->'redo'->>'of')) WHERE details ? 'redo';--> statement-breakpoint
CREATE INDEX "requests_decided" ON "threadline"."requests" USING btree (split_part(conversation_id, '/', 1),"decided_at") WHERE status <> 'open';--> statement-breakpoint
CREATE INDEX "turns_by_status" ON "threadline"."turns" USING btree (split_part(conversation_id, '/', 1),split_part(conversation_id, '/', 2),"status","id");