// What peer.mjs uses of @ngrok/webernetes, so that it can be checked without installing that.

/** A pod or an EndpointSlice. */
export interface Stored {
  metadata: { name: string; deletionTimestamp?: unknown };
  spec?: { containers: { image: string }[] };
  status?: { conditions?: { type: string; status: string }[] };
  endpoints?: { targetRef?: { name: string }; conditions?: { ready?: boolean } }[];
}

export class BaseImage {}

export class Cluster {
  constructor(options: { nodes: number });
  /** `microtasks` is private to it, which is why package.json pins the version. */
  clock: { nowMs(): number; step(ms: number): void; microtasks: unknown[] };
  registerImage(image: typeof BaseImage): void;
  init(): Promise<void>;
  pause(): void;
  apply(manifests: object[]): Promise<unknown>;
  informer(
    resource: string,
    onEvent: (event: string, object: Stored) => unknown,
    options: { namespace: string },
  ): unknown;
}
