import type { ComponentType } from 'react';
import type { RouteObject } from 'react-router';

/** For a route's `lazy`: the page is loaded when it is first opened. */
export function lazyPage<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
  name: Name,
): () => Promise<{ Component: ComponentType }> {
  return async () => ({ Component: (await load())[name] });
}

/** A route with no others below it. */
export function lazyRoute<Name extends string>(
  path: string,
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
  name: Name,
): RouteObject {
  return { path, lazy: lazyPage(load, name) };
}
