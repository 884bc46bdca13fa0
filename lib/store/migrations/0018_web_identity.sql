CREATE TABLE "threadline"."web_accounts" (
	"workspace_key" text NOT NULL,
	"subject" text NOT NULL,
	"user_id" text NOT NULL,
	"email" text,
	"role" text NOT NULL,
	"vouched_until" timestamp with time zone NOT NULL,
	CONSTRAINT "web_accounts_subject_workspace_key_pk" PRIMARY KEY("subject","workspace_key")
);
--> statement-breakpoint
ALTER TABLE "threadline"."web_invites" ADD COLUMN "way" text DEFAULT 'invite' NOT NULL;--> statement-breakpoint
ALTER TABLE "threadline"."web_sessions" ADD COLUMN "device" text;--> statement-breakpoint
ALTER TABLE "threadline"."web_sessions" ADD COLUMN "way" text;--> statement-breakpoint
ALTER TABLE "threadline"."web_sessions" ADD COLUMN "attempt" text;--> statement-breakpoint
ALTER TABLE "threadline"."web_sessions" ADD COLUMN "seen_at" timestamp with time zone;--> statement-breakpoint
CREATE INDEX "web_accounts_of" ON "threadline"."web_accounts" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "web_sessions_of" ON "threadline"."web_sessions" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "web_sessions_by_attempt" ON "threadline"."web_sessions" USING btree ("attempt");