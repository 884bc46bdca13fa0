import { mount } from "../components/mount.tsx";
import { App } from "./app.tsx";
import { receiveToken } from "./frame.ts";

receiveToken().then(() => mount(<App />));
