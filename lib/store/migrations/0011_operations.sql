CREATE TABLE "threadline"."budgets" (
	"key" text PRIMARY KEY NOT NULL,
	"used" double precision NOT NULL,
	"ends_at" timestamp with time zone NOT NULL,
	"told" jsonb DEFAULT '{}'::jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threadline"."holds" (
	"key" text NOT NULL,
	"holder" text NOT NULL,
	"amount" double precision NOT NULL,
	"charged" double precision NOT NULL,
	"lapses_at" timestamp with time zone NOT NULL,
	CONSTRAINT "holds_key_holder_pk" PRIMARY KEY("key","holder")
);
--> statement-breakpoint
CREATE TABLE "threadline"."pauses" (
	"bot" text NOT NULL,
	"name" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "pauses_bot_name_pk" PRIMARY KEY("bot","name")
);
--> statement-breakpoint
CREATE INDEX "holds_of_holder" ON "threadline"."holds" USING btree ("holder");