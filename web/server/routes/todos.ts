import { id, todo, todoChange } from "../../protocol.ts";
import { tellChanged } from "../channel.ts";
import { refusal, valid } from "../http.ts";
import { CHANNEL, notFound, param, route } from "../route.ts";
import { MAX_TODOS } from "../store/todos.ts";

export const todoRoutes = [
  route(
    {
      method: "PUT",
      path: `${CHANNEL}/todos/:todo`,
      summary: "Adds a to-do under an id of the caller's choice, or changes it",
      body: todoChange,
      response: todo,
    },
    async (call, { body }) => {
      const { web, channel, caller } = call;
      const result = await web.todos.put(channel.key, valid(id, param(call, "todo")), caller.userId, body);
      if (result === "missing") throw notFound("to-do");
      if (result === "full") throw refusal(409, `A channel has at most ${MAX_TODOS} to-dos. Remove one first.`);
      await tellChanged(call);
      return result;
    },
  ),

  route({ method: "DELETE", path: `${CHANNEL}/todos/:todo`, summary: "Removes a to-do" }, async (call) => {
    await call.web.todos.remove(call.channel.key, param(call, "todo"));
    await tellChanged(call);
  }),
];
