CREATE TABLE "threadline"."checkpoint_parts" (
	"turn_id" bigint NOT NULL,
	"path" text NOT NULL,
	"value" jsonb NOT NULL,
	CONSTRAINT "checkpoint_parts_turn_id_path_pk" PRIMARY KEY("turn_id","path")
);
