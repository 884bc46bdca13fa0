import { BookOpen } from "lucide-react";
import { memo } from "react";
import type { ReplyPart, SourcePart } from "../../../lib/contract/reply.ts";
import { Badge } from "../../components/badge.tsx";
import { pageOf, sourceName, sourcesIn } from "../../parts.ts";
import { Fold } from "./fold.tsx";

/** A page chooses its own title, so the host that the link leads to stands beside it. */
function Source(source: SourcePart) {
  const page = pageOf(source);
  const name = sourceName(source);
  const origin = page?.host ?? source.filename;
  return (
    <li>
      {page ? (
        <a className="truncate" dir="auto" href={page.href} target="_blank" rel="noreferrer">
          {name}
        </a>
      ) : (
        <bdi className="truncate">{name}</bdi>
      )}
      {origin && origin !== name && <small className="muted plain">{origin}</small>}
      {source.isCited && <Badge>Cited</Badge>}
    </li>
  );
}

export const Sources = memo(function Sources({ parts }: { parts: ReplyPart[] }) {
  const sources = sourcesIn(parts);
  if (sources.length === 0) return null;
  const summary = (
    <>
      <BookOpen />
      <span>{sources.length === 1 ? "1 source" : `${sources.length} sources`}</span>
    </>
  );
  return (
    <Fold summary={summary}>
      <ul className="sources">
        {sources.map((source, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a row holds no state
          <Source key={index} {...source} />
        ))}
      </ul>
    </Fold>
  );
});
