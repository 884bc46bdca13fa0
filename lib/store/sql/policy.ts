export const POLICY_FUNCTIONS = [
  `create function settle_spend(lane threadline.lanes, input jsonb) returns void language plpgsql as $$ begin end $$`,
];
