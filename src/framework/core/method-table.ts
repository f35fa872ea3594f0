import type { Middleware } from "../definitions/middleware.js";
import type { Method, Methods } from "./method.js";
import type { Route } from "./middleware.js";

/** Every method that the server answers, each with the middleware that wraps it. */
export class MethodTable {
  readonly #routes = new Map<string, Route>();
  readonly #middleware: { only: string | undefined; wrap: Middleware }[] = [];

  /** Methods that middleware names, and that do not exist. */
  get strayTargets(): string[] {
    return this.#middleware.flatMap(({ only }) => (only === undefined || this.#routes.has(only) ? [] : only));
  }

  /** Whether some middleware is for this method alone. */
  hasOwnMiddleware(name: string): boolean {
    return this.#middleware.some(({ only }) => only === name);
  }

  define(methods: Methods): void {
    for (const [name, method] of Object.entries(methods)) this.#build(name, method);
  }

  use(only: string | undefined, wrap: Middleware): void {
    this.#middleware.push({ only, wrap });
    for (const [name, { method }] of this.#routes) this.#build(name, method);
  }

  route(name: string): Route | undefined {
    return this.#routes.get(name);
  }

  #build(name: string, method: Method): void {
    const middleware = this.#middleware.filter(({ only }) => (only ?? name) === name).map(({ wrap }) => wrap);
    this.#routes.set(name, { method, middleware });
  }
}
