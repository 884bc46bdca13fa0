import { mount } from "../components/mount.tsx";
import { App } from "./app.tsx";
import { canClose, closeOnEscape, receiveToken } from "./frame.ts";

if (canClose) closeOnEscape();
receiveToken().then(() => mount(<App />));
