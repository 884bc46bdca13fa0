CREATE TABLE "threadline"."rate_limits" (
	"bot" text NOT NULL,
	"name" text NOT NULL,
	"ends_at" timestamp with time zone NOT NULL,
	CONSTRAINT "rate_limits_bot_name_pk" PRIMARY KEY("bot","name")
);
--> statement-breakpoint
ALTER TABLE "threadline"."lanes" ADD COLUMN "user_id" text;--> statement-breakpoint
ALTER TABLE "threadline"."lanes" ADD COLUMN "passed_turns" bigint[];--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "resume_at" timestamp with time zone;