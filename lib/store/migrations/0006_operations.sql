CREATE TABLE "threadline"."turn_hours" (
	"hour" timestamp with time zone NOT NULL,
	"bot" text NOT NULL,
	"turns" integer NOT NULL,
	"answered" integer NOT NULL,
	"failed" integer NOT NULL,
	"unpriced" integer NOT NULL,
	"input_tokens" bigint NOT NULL,
	"output_tokens" bigint NOT NULL,
	"cost_usd" double precision NOT NULL,
	"first_text_bins" integer[] NOT NULL,
	"total_bins" integer[] NOT NULL,
	CONSTRAINT "turn_hours_hour_bot_pk" PRIMARY KEY("hour","bot")
);
--> statement-breakpoint
CREATE TABLE "threadline"."uncounted_turns" (
	"turn_id" bigint PRIMARY KEY NOT NULL,
	"bot" text NOT NULL,
	"started_at" timestamp with time zone NOT NULL,
	"status" text NOT NULL,
	"input_tokens" integer NOT NULL,
	"output_tokens" integer NOT NULL,
	"cost_usd" double precision,
	"first_text_ms" integer,
	"total_ms" double precision NOT NULL
);
