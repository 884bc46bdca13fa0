CREATE TABLE "threadline"."ratings" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "threadline"."ratings_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"turn_id" bigint NOT NULL,
	"user_id" text NOT NULL,
	"bot" text NOT NULL,
	"adapter" text NOT NULL,
	"workspace_id" text NOT NULL,
	"channel_id" text NOT NULL,
	"is_dm" boolean NOT NULL,
	"agent" text,
	"is_good" boolean NOT NULL,
	"comment" text,
	"answered_at" timestamp with time zone NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "threadline"."turn_hours" ADD COLUMN "outside_tokens" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "threadline"."turn_hours" ADD COLUMN "outside_usd" double precision DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "threadline"."requests" ADD COLUMN "requester_name" text;--> statement-breakpoint
ALTER TABLE "threadline"."requests" ADD COLUMN "decided_by_name" text;--> statement-breakpoint
ALTER TABLE "threadline"."requests" ADD COLUMN "result" text;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "dealt_with_by" text;--> statement-breakpoint
ALTER TABLE "threadline"."ratings" ADD CONSTRAINT "ratings_turn_id_turns_id_fk" FOREIGN KEY ("turn_id") REFERENCES "threadline"."turns"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "ratings_of_turn" ON "threadline"."ratings" USING btree ("turn_id","user_id");--> statement-breakpoint
CREATE INDEX "ratings_latest" ON "threadline"."ratings" USING btree ("bot","created_at");--> statement-breakpoint
CREATE INDEX "ratings_by_answer_time" ON "threadline"."ratings" USING btree ("bot","answered_at");--> statement-breakpoint
CREATE INDEX "ratings_of_person" ON "threadline"."ratings" USING btree ("user_id","channel_id");