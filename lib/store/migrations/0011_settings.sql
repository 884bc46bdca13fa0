CREATE TABLE "threadline"."setting_changes" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "threadline"."setting_changes_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"bot" text NOT NULL,
	"target" text NOT NULL,
	"before" jsonb NOT NULL,
	"after" jsonb NOT NULL,
	"undoes" bigint,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threadline"."settings" (
	"bot" text NOT NULL,
	"target" text NOT NULL,
	"value" jsonb NOT NULL,
	"version" integer NOT NULL,
	"workspace_id" text,
	CONSTRAINT "settings_bot_target_pk" PRIMARY KEY("bot","target")
);
--> statement-breakpoint
ALTER TABLE "threadline"."conversations" ADD COLUMN "parent_id" text;--> statement-breakpoint
CREATE INDEX "setting_changes_of_bot" ON "threadline"."setting_changes" USING btree ("bot","id");--> statement-breakpoint
CREATE INDEX "setting_changes_of_target" ON "threadline"."setting_changes" USING btree ("bot","target","id");