# Every edge has a mark at each end. Its `type` names the two, and fixes which end is `from`.
edge_types <- list(
  type = c(
    "directed", "undirected", "bidirected", "partially directed", "nondirected",
    "partially undirected"
  ),
  from_mark = c("tail", "tail", "arrow", "circle", "circle", "circle"),
  to_mark = c("arrow", "tail", "arrow", "arrow", "circle", "tail"),
  symbol = c("->", "--", "<->", "o->", "o-o", "o--"),
  dagitty = c("->", "--", "<->", "@->", "@-@", "@--"),
  pag_claim = c(
    "a causes b, perhaps through others; they may share a hidden cause too",
    "both affect which rows were selected",
    "neither causes the other; they share a hidden cause",
    "b does not cause a; a causes b, or they share a hidden cause, or both",
    "either may cause the other, or they share a hidden cause",
    "b causes a, or affects which rows were selected"
  )
)

# In the order of their codes in pcalg's amat.pag.
end_marks <- c("circle", "arrow", "tail")

type_field <- function(type, field) edge_types[[field]][match(type, edge_types$type)]

is_symmetric <- function(type) type_field(type, "from_mark") == type_field(type, "to_mark")

with_marks <- function(edges) {
  for (field in c("from_mark", "to_mark")) edges[[field]] <- type_field(edges$type, field)
  edges
}

# Gives edges with `from_mark` and `to_mark` their `type`, and turns those that need it.
with_types <- function(edges) {
  code <- function(from, to) 3L * match(from, end_marks) + match(to, end_marks)
  known <- code(edge_types$from_mark, edge_types$to_mark)
  edges <- turn_edges(edges, !code(edges$from_mark, edges$to_mark) %in% known)
  edges$type <- edge_types$type[match(code(edges$from_mark, edges$to_mark), known)]
  edges
}

# The same edges, with the rows `turn` read from the other end.
turn_edges <- function(edges, turn = TRUE) {
  turn <- which(rep_len(turn, length(edges$from)))
  if (length(turn) == 0L) {
    return(edges)
  }
  for (pair in list(c("from", "to"), c("from_mark", "to_mark"), c("forward", "backward"))) {
    if (!pair[1L] %in% names(edges)) next
    first <- edges[[pair[1L]]][turn]
    edges[[pair[1L]]][turn] <- edges[[pair[2L]]][turn]
    edges[[pair[2L]]][turn] <- first
  }
  edges
}

# What a graph stands for: "dag" is one DAG, and "cpdag" a class of them, perhaps narrowed by
# knowledge. "mag" and "pag" are their like where causes may be hidden.
is_class_kind <- function(kind) kind %in% c("cpdag", "pag")

is_ancestral_kind <- function(kind) kind %in% c("mag", "pag")

# The narrowest kind, from `kind` on, that has edges of these types.
widen_kind <- function(kind, type) {
  if (any(type_field(type, "from_mark") == "circle")) {
    "pag"
  } else if (is_ancestral_kind(kind)) {
    kind
  } else if ("bidirected" %in% type) {
    if (is_class_kind(kind)) "pag" else "mag"
  } else if ("undirected" %in% type) {
    "cpdag"
  } else {
    kind
  }
}
