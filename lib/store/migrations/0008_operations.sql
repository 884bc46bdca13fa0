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
CREATE UNIQUE INDEX "schedules_by_key" ON "threadline"."schedules" USING btree ("bot","key");--> statement-breakpoint
CREATE INDEX "schedules_of_owner" ON "threadline"."schedules" USING btree ("bot","owner");--> statement-breakpoint
CREATE INDEX "schedules_of_conversation" ON "threadline"."schedules" USING btree ("conversation_id");