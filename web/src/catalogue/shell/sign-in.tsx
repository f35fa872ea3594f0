import type { JSX, TargetedSubmitEvent } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { reasonOf, visit } from "../state/library.js";
import { parameter } from "../state/route.js";
import { signInAddress, signInWithKey } from "../state/session.js";

// The address holds only a code, so that a link cannot put words on this page.
const FAILURES = new Map([
  ["expired", "The sign-in took too long, or began in another browser. Try again."],
  ["denied", "Your identity provider did not let you in."],
  ["unnamed", "You signed in, but this library does not know you yet. Ask an admin to add your address."],
  ["refused", "You signed in, but this server does not take your token. Its log says why."],
  ["unavailable", "The sign-in could not be completed. Try again; if it lasts, the server's log says why."],
]);

export function SignIn(): JSX.Element {
  const { title, signIn, hasExpired } = visit.value ?? {};
  const [refusal, setRefusal] = useState<string | undefined>(undefined);
  const failure = refusal ?? FAILURES.get(parameter("failed"));

  // The issuer most likely still knows them, and sends them straight back.
  const renews = hasExpired && !failure;
  useLayoutEffect(() => void (renews && location.replace(signInAddress())), [renews]);

  function submit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const key = String(new FormData(event.currentTarget).get("key")).trim();
    signInWithKey(key).catch((error) => setRefusal(reasonOf(error)));
  }
  return (
    <main class="blank sign-in">
      <div class="card">
        <img src="logo.svg" alt="" />
        <h1>{title}</h1>
        <p>Sign in to see the prompts and skills that are yours to use.</p>
        {failure && (
          <p class="field-error" role="alert">
            {failure}
          </p>
        )}
        {signIn?.issuer && (
          <a class="button primary" href={signInAddress()}>
            Sign in
          </a>
        )}
        {signIn?.issuer && signIn.key && <small class="divider">or</small>}
        {signIn?.key && (
          <form onSubmit={submit}>
            <input class="input" type="password" name="key" aria-label="Key" placeholder="Your key" required />
            <button type="submit" class={signIn.issuer ? "button" : "button primary"}>
              Sign in with a key
            </button>
          </form>
        )}
      </div>
    </main>
  );
}
