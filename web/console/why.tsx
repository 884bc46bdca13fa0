import { Search } from "lucide-react";
import { useSWRConfig } from "swr";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { useQuery } from "./data.tsx";
import { StoryOf } from "./story.tsx";
import { Empty, View } from "./view.tsx";

export function WhyView() {
  const [{ q = "" }, setQuery] = useQuery();
  const { mutate } = useSWRConfig();
  function lookUp(form: FormData) {
    const asked = String(form.get("q")).trim();
    if (asked === q) mutate(() => true);
    else setQuery({ q: asked });
  }
  return (
    <View title="Why no answer?" description="What became of one message.">
      <search>
        <form
          className="filters look-up"
          onSubmit={(event) => {
            event.preventDefault();
            lookUp(new FormData(event.currentTarget));
          }}
        >
          <Field
            key={q}
            label="Message link or reference"
            name="q"
            defaultValue={q}
            autoFocus
            required
            spellCheck={false}
          />
          <Button type="submit" variant="primary">
            Look up
          </Button>
        </form>
      </search>
      {q ? (
        <StoryOf key={q} query={q} />
      ) : (
        <Empty
          icon={Search}
          title="Paste a link to a message"
          description="In Slack or Discord, choose “Copy link” on the message. The reference in one of the bot's error notices works too."
        />
      )}
    </View>
  );
}

export function TurnView({ params: { reference } }: { params: { reference: string } }) {
  return (
    <View title={`Turn ${reference}`}>
      <StoryOf key={reference} query={reference} />
    </View>
  );
}
