ALTER TABLE "threadline"."turns" ADD COLUMN "reason" text;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "events" jsonb;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "input_tokens" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "output_tokens" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "cost_usd" double precision;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "first_text_ms" integer;