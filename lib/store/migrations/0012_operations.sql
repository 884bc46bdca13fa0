CREATE TABLE "threadline"."erasure_marks" (
	"erasure_id" bigint NOT NULL,
	"kind" text NOT NULL,
	"value" text NOT NULL,
	CONSTRAINT "erasure_marks_erasure_id_kind_value_pk" PRIMARY KEY("erasure_id","kind","value")
);
--> statement-breakpoint
CREATE TABLE "threadline"."erasures" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "threadline"."erasures_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"bot" text NOT NULL,
	"kind" text NOT NULL,
	"subject" text NOT NULL,
	"phase" integer DEFAULT 0 NOT NULL,
	"cursor" jsonb,
	"quiet_at" timestamp with time zone,
	"stepped_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "threadline"."erasure_marks" ADD CONSTRAINT "erasure_marks_erasure_id_erasures_id_fk" FOREIGN KEY ("erasure_id") REFERENCES "threadline"."erasures"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "erasures_of_subject" ON "threadline"."erasures" USING btree ("bot","kind","subject");