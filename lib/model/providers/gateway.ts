export { createGateway } from "@ai-sdk/gateway";
