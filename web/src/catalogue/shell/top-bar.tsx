import { ChartColumn, ChevronLeft, LibraryBig, LogOut, Plug, UserRound } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Visit } from "../../../../src/apps/catalogue/contract.js";
import { ThemeButton } from "../../ui/theme.js";
import { reasonOf, visit } from "../state/library.js";
import { addressOf, parameter } from "../state/route.js";
import { signOut } from "../state/session.js";
import { Link } from "./link.js";

export function TopBar({ canGoBack }: { canGoBack: boolean }): JSX.Element {
  const { title, visitor } = visit.value ?? {};
  const isAdminPage = Boolean(parameter("admin"));
  return (
    <header class="top-bar">
      {canGoBack && (
        <Link to={addressOf({})} class="button quiet back" aria-label="Back to the list">
          <ChevronLeft />
        </Link>
      )}
      <Link to={new URLSearchParams()} class="brand">
        <img src="logo.svg" alt="" />
        <b>{title}</b>
      </Link>
      <div class="actions">
        {visitor?.isAdmin && (
          <Link
            to={addressOf(isAdminPage ? {} : { admin: "usage" })}
            class="button quiet"
            aria-label={isAdminPage ? "Library" : "Admin"}
          >
            {isAdminPage ? <LibraryBig /> : <ChartColumn />}
            <span class="wide-only">{isAdminPage ? "Library" : "Admin"}</span>
          </Link>
        )}
        <Link to={addressOf({ page: "connect" })} class="button quiet" aria-label="Connect your host">
          <Plug />
          <span class="wide-only">Connect your host</span>
        </Link>
        {visitor && <Account visitor={visitor} />}
        <ThemeButton />
      </div>
    </header>
  );
}

function Account({ visitor: { name, roles } }: { visitor: NonNullable<Visit["visitor"]> }): JSX.Element {
  const [failure, setFailure] = useState<string | undefined>(undefined);
  const leave = (): Promise<void> => signOut().catch((error) => setFailure(reasonOf(error)));
  return (
    <>
      <button type="button" class="button view-as" popovertarget="account" aria-label={`Signed in as ${name}`}>
        <UserRound />
        <span class="summary wide-only">{name}</span>
      </button>
      <div id="account" popover="auto">
        <b>{name}</b>
        <p>{roles.length > 0 ? `Roles: ${roles.join(", ")}` : "You have no roles."}</p>
        {failure && (
          <p class="field-error" role="alert">
            You are still signed in. {failure}
          </p>
        )}
        <button type="button" class="button" onClick={leave}>
          <LogOut /> Sign out
        </button>
      </div>
    </>
  );
}
