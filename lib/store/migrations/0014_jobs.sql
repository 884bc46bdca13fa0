CREATE TABLE "threadline"."jobs" (
	"id" text PRIMARY KEY NOT NULL,
	"conversation_id" text NOT NULL,
	"run_id" text NOT NULL,
	"request_id" text NOT NULL,
	"is_open" boolean DEFAULT true NOT NULL,
	"result" text,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE INDEX "jobs_of_run" ON "threadline"."jobs" USING btree ("run_id");