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
ALTER TABLE "threadline"."turns" ADD COLUMN "continues" text;--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "side_effects" jsonb;--> statement-breakpoint
CREATE INDEX "admin_actions_of_bot" ON "threadline"."admin_actions" USING btree ("bot","created_at");--> statement-breakpoint
CREATE INDEX "requests_decided" ON "threadline"."requests" USING btree (split_part(conversation_id, '/', 1),"decided_at") WHERE status <> 'open';--> statement-breakpoint
CREATE INDEX "turns_by_status" ON "threadline"."turns" USING btree (split_part(conversation_id, '/', 1),split_part(conversation_id, '/', 2),"status","id");