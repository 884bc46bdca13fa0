CREATE TABLE "threadline"."channel_privacy" (
	"audience" text PRIMARY KEY NOT NULL,
	"is_private" boolean,
	"checked_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
INSERT INTO "threadline"."channel_privacy" ("audience") SELECT DISTINCT "audience" FROM "threadline"."conversations" WHERE NOT "is_dm";
