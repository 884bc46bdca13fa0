CREATE TABLE "threadline"."prompt_texts" (
	"id" text PRIMARY KEY NOT NULL,
	"conversation_id" text,
	"turn_id" bigint,
	"text" text NOT NULL,
	"used_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "prompt" jsonb;--> statement-breakpoint
CREATE INDEX "prompt_texts_of_conversation" ON "threadline"."prompt_texts" USING btree ("conversation_id","turn_id") WHERE conversation_id is not null;