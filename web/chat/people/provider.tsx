import type { ComponentProps } from "react";
import { Button } from "../../components/button.tsx";
import type { WaysIn } from "../../protocol.ts";
import { request } from "../api.ts";
import { useFetched } from "../fetched.tsx";
import { report } from "../toast.tsx";

const PATH = "/api/web/sign-in";

/** The name of the OpenID Connect provider, if there is one. */
export const useProvider = () => useFetched<WaysIn>(PATH).data?.provider;

/** Leaves for the provider, which sends the browser back to this place. */
export function ProviderButton({
  invite,
  choosesAccount,
  ...button
}: { invite?: string; choosesAccount?: boolean } & ComponentProps<typeof Button>) {
  const begin = () =>
    request<{ url: string }>("POST", PATH, { invite, choosesAccount, query: location.search.slice(0, 500) }).then(
      ({ url }) => location.assign(url),
      report,
    );
  return <Button {...button} onClick={begin} />;
}
