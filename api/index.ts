// Vercel's one function. It is bundled by scripts/build-vercel.ts, and starts much sooner than its sources would.
// @ts-expect-error The bundle is made by the build, and has no types.
export { default } from "../dist/vercel/function/index.js";
