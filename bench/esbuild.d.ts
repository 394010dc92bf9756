// What peer.mjs uses of esbuild, so that it can be checked without installing that.

declare module "esbuild" {
  export function build(options: object): Promise<unknown>;
  export function stop(): Promise<void>;
}
