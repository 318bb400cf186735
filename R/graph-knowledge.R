#' Arguments that the graph searches share
#'
#' @param tiers `NULL`, or a list of character vectors of column names, earliest first. No variable
#'   causes one in an earlier tier, directly or through others. Variables that are not listed are
#'   free, except that a single tier comes before all the rest.
#' @param forbidden,required `NULL`, or a data frame with the columns `from` and `to`: arrows that
#'   the graph must not have, and arrows that it must have. To keep two variables from being
#'   joined at all, forbid both directions.
#' @param alpha A number between 0 and 1. An edge goes when a test of independence has a p-value of
#'   at least `alpha`, so smaller values give sparser graphs.
#' @param colliders How to decide whether `a - b - c` is the collider `a -> b <- c`. `"majority"`
#'   asks whether most of the sets that separate `a` and `c` lack `b`, and `"conservative"` whether
#'   all do. `"standard"` asks only the first set found, so its arrows can depend on column order.
#' @param max_conditioning A whole number or `Inf`, the most variables that a test conditions on.
#' @name graph-arguments
#' @keywords internal
NULL

collider_rules <- c("majority", "conservative", "standard")

check_pc_options <- function(alpha, colliders, max_conditioning) {
  colliders <- check_choice(colliders, collider_rules)
  list(
    alpha = check_probability(alpha), colliders = colliders,
    rule = match(colliders, collider_rules) - 1L,
    max_conditioning = check_count(max_conditioning, min = 0L, max = Inf)
  )
}

reject_knowledge <- function(...) abort("bad_knowledge", ...)

match_columns <- function(given, names, argument, kind = "bad_knowledge") {
  given <- as_utf8(as.character(given), paste0("`", argument, "` holds"))
  positions <- match(given, names)
  if (anyNA(positions)) {
    abort(
      kind, "`", argument, "` names ", quote_names(unique(given[is.na(positions)])),
      ", but the data has no such column. Check the spelling."
    )
  }
  positions
}

# The tier of each name, or NA.
check_tiers <- function(tiers, names) {
  tier_of <- rep(NA_integer_, length(names))
  if (is.null(tiers)) {
    return(tier_of)
  }
  holds_names <- function(tier) is.character(tier) || is.factor(tier) || is.null(tier)
  if (!is.list(tiers) || is.data.frame(tiers) || !all(vapply(tiers, holds_names, NA))) {
    reject_argument("tiers", "a list of character vectors of column names, earliest first", tiers)
  }
  members <- lapply(tiers, function(tier) unique(match_columns(tier, names, "tiers")))
  listed <- unlist(members)
  if (anyDuplicated(listed) > 0L) {
    reject_knowledge(
      "A variable can be in one tier only, but `tiers` repeats ",
      quote_names(names[unique(listed[duplicated(listed)])]), "."
    )
  }
  # Compared with nothing, a lone tier would say nothing.
  if (length(tiers) == 1L) tier_of[] <- 2L
  tier_of[listed] <- rep(seq_along(members), lengths(members))
  tier_of
}

# Positions in `names`, as a list of `from` and `to`.
check_arcs <- function(arcs, names, argument) {
  if (is.null(arcs)) {
    return(list(from = integer(), to = integer()))
  }
  table <- if (is.matrix(arcs)) as.data.frame(arcs) else arcs
  if (!is.data.frame(table) || !all(c("from", "to") %in% names(table))) {
    reject_argument(argument, "a data frame with the columns `from` and `to`", arcs)
  }
  arcs <- lapply(list(from = table[["from"]], to = table[["to"]]), match_columns, names, argument)
  take(arcs, !duplicated(arc_keys(arcs, length(names))))
}

# Rows of a list of equally long vectors.
take <- function(table, rows) lapply(table, `[`, rows)

arc_keys <- function(arcs, count) (arcs$from - 1) * count + arcs$to

pair_keys <- function(arcs, count) {
  arc_keys(list(from = pmin(arcs$from, arcs$to), to = pmax(arcs$from, arcs$to)), count)
}

reverse_arcs <- function(arcs) replace(arcs, c("from", "to"), arcs[c("to", "from")])

# Node i becomes node position[i].
renumber <- function(arcs, position) {
  replace(arcs, c("from", "to"), list(position[arcs$from], position[arcs$to]))
}

arcs_as_igraph <- function(arcs, count) {
  igraph::make_graph(as.numeric(rbind(arcs$from, arcs$to)), n = count, directed = TRUE)
}

check_knowledge <- function(tiers, forbidden, required, names) {
  knowledge <- list(
    names = names, tiers = check_tiers(tiers, names),
    forbidden = check_arcs(forbidden, names, "forbidden"),
    required = check_arcs(required, names, "required")
  )
  if (length(knowledge$required$from) > 0L) reject_contradictions(knowledge)
  knowledge
}

reject_contradictions <- function(knowledge) {
  names <- knowledge$names
  required <- knowledge$required
  both <- arc_keys(required, length(names)) %in% arc_keys(knowledge$forbidden, length(names))
  if (any(both)) {
    reject_knowledge(
      "An arrow cannot be both required and forbidden, as ",
      quote_names(paste(names[required$from[both]], "->", names[required$to[both]])),
      " is. Remove it from one of the two."
    )
  }
  graph <- arcs_as_igraph(required, length(names))
  component <- igraph::components(graph, mode = "strong")$membership
  cyclic <- component[required$from] == component[required$to]
  if (any(cyclic)) {
    reject_knowledge(
      "The arrows in `required` make a cycle through ",
      quote_names(names[unique(required$from[cyclic])]), ". Remove one of them."
    )
  }
  reject_paths_back(knowledge, as.integer(igraph::topo_sort(graph)))
}

# Carries each node's latest cause along the required arrows, taken in causal order.
reject_paths_back <- function(knowledge, causal_order) {
  tiers <- knowledge$tiers
  arcs <- take(knowledge$required, order(match(knowledge$required$from, causal_order)))
  latest <- seq_along(tiers)
  for (i in seq_along(arcs$from)) {
    cause <- latest[arcs$from[i]]
    effect <- arcs$to[i]
    if (isTRUE(tiers[cause] > tiers[effect])) {
      reject_knowledge(
        "`required` makes `", knowledge$names[cause], "` a cause of `", knowledge$names[effect],
        "`, which `tiers` puts earlier. Change one of the two."
      )
    }
    if (!is.na(tiers[cause]) && !isTRUE(tiers[latest[effect]] >= tiers[cause])) {
      latest[effect] <- cause
    }
  }
}

# The knowledge about the variables that are searched, in their order, for read_knowledge().
knowledge_for <- function(knowledge, searched) {
  position <- match(knowledge$names, searched)
  required <- unlist(knowledge$required)
  lost <- unique(required[is.na(position[required])])
  if (length(lost) > 0L) {
    reject_knowledge(
      "`required` names ", quote_names(knowledge$names[lost]), ", which the search leaves out as ",
      "constant or as a repeat of another column. Remove those arrows, or drop the other column."
    )
  }
  forbidden <- renumber(knowledge$forbidden, position)
  list(
    tiers = knowledge$tiers[match(searched, knowledge$names)],
    forbidden = take(forbidden, !is.na(forbidden$from + forbidden$to)),
    required = renumber(knowledge$required, position)
  )
}
