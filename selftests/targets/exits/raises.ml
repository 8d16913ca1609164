(* SPDX-License-Identifier: GPL-2.0-only *)
(* Leaves a function by the runtime's raise, by an inline one, by one from C, and by returning. *)
external mark : (int [@untagged]) -> unit = "unused" "mark" [@@noalloc]

let[@inline never] gated way =
  mark (Char.code 'b');
  match way with
  | 0 -> raise Exit
  | 1 -> raise_notrace Exit
  | 2 -> int_of_string "no number"
  | _ -> way

let () =
  List.iter (fun backtraces ->
    Printexc.record_backtrace backtraces;
    for way = 0 to 3 do
      (try ignore (gated way) with _ -> ());
      mark (Char.code 'a')
    done) [false; true]
