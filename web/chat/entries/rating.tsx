import { useState, useSyncExternalStore } from "react";
import { CommentForm, Thumbs } from "../../components/rating.tsx";
import type { ReplyEntry } from "../channel/store.ts";
import { useStore } from "../context.ts";
import { report } from "../toast.tsx";

/** A reply's thumbs, and after a bad rating the form for a comment. A second press takes the rating back. */
export function useRating({ reference, status }: ReplyEntry) {
  const store = useStore();
  const verdict = useSyncExternalStore(store.subscribe, () => store.get().ratings?.[reference]);
  const [isAsking, setAsking] = useState(false);
  if (status !== "completed" || !store.get().ratings) return {};

  const stopAsking = () => setAsking(false);
  async function rate(pressed: "good" | "bad") {
    await store.rate(reference, pressed === verdict ? undefined : { verdict: pressed });
    setAsking(pressed === "bad" && verdict !== "bad");
  }
  const comment = (text: string) => store.rate(reference, { verdict: "bad", comment: text }).then(stopAsking, report);
  return {
    thumbs: <Thumbs verdict={verdict} onRate={(pressed) => rate(pressed).catch(report)} />,
    form: isAsking && <CommentForm onSend={comment} onSkip={stopAsking} />,
  };
}
