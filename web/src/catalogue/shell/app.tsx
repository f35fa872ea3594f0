import { CircleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { Admin } from "../admin/admin.js";
import { ConnectPage } from "../connect/connect-page.js";
import { CardPage, Unlisted } from "../item/card-page.js";
import { contents, failure, mustSignIn, openCard, refresh, visit } from "../state/library.js";
import { parameter, selection } from "../state/route.js";
import { Home } from "./home.js";
import { Sidebar } from "./sidebar.js";
import { SignIn } from "./sign-in.js";
import { TopBar } from "./top-bar.js";

export function App(): JSX.Element {
  const isAdminPage = Boolean(parameter("admin") && visit.value?.visitor?.isAdmin);
  const isOpen = Boolean(selection.value || parameter("page")) || isAdminPage;
  return (
    <div class="app" data-open={isOpen || mustSignIn.value}>
      {!mustSignIn.value && <TopBar canGoBack={isOpen} />}
      {failure.value && (
        <div class="banner" role="alert">
          <CircleAlert />
          <p>
            <b>The library could not be read.</b> {failure.value}{" "}
            <button type="button" class="link" onClick={refresh}>
              Try again
            </button>
          </p>
        </div>
      )}
      {mustSignIn.value && <SignIn />}
      {contents.value && (
        <div class="panes">
          {!isAdminPage && <Sidebar />}
          <main tabIndex={-1}>{isAdminPage ? <Admin /> : <Main />}</main>
        </div>
      )}
    </div>
  );
}

function Main(): JSX.Element {
  const card = openCard.value;
  if (card) return <CardPage key={`${card.kind} ${card.listing.name}`} card={card} />;
  if (parameter("page") === "connect") return <ConnectPage />;
  return selection.value ? <Unlisted key={selection.value.name} {...selection.value} /> : <Home />;
}
