# "1 edge", "2,000 edges"
count_of <- function(count, noun, plural = paste0(noun, "s")) {
  digits <- formatC(count, format = "f", digits = 0L, big.mark = ",", decimal.mark = ".")
  paste(digits, if (count == 1) noun else plural)
}

count_rows <- function(rows) if (!is.null(rows)) count_of(rows, "row")

count_edges <- function(edges) {
  directed <- sum(edges$type == "directed")
  if (nrow(edges) == 0L) {
    return("no edges")
  }
  paste0(
    count_of(nrow(edges), "edge"), " (", directed, " directed, ", nrow(edges) - directed,
    " undirected)"
  )
}

write_paragraph <- function(...) writeLines(strwrap(paste0(...), exdent = 2L))

write_some <- function(lines, total, accessor) {
  writeLines(paste0("  ", lines, recycle0 = TRUE))
  if (total > length(lines)) cat("  ... and", total - length(lines), "more: see", accessor, "\n")
}

format_edges <- function(edges) {
  strength <- sprintf(c("%+.2f", " %.2f")[is.na(edges$sign) + 1L], edges$strength)
  lines <- paste0(
    format(edges$from, justify = "right"), ifelse(edges$type == "directed", " -> ", " -- "),
    format(edges$to), "  ", replace(strength, is.na(edges$strength), "     "),
    if (!is.null(edges$frequency)) sprintf("  in %3.0f%%", 100 * edges$frequency),
    ifelse(edges$assumed, "  assumed", ""), ifelse(edges$conflict, "  conflict", "")
  )
  trimws(lines[seq_len(nrow(edges))], "right")
}

write_conflicts <- function(conflicts, most) {
  if (nrow(conflicts) == 0L) {
    return(invisible())
  }
  cat(count_of(nrow(conflicts), "conflict"), ":\n", sep = "")
  write_some(utils::head(conflicts$description, most), nrow(conflicts), "graph_conflicts()")
}

# Sentences on what a reader must know before trusting the arrows.
graph_caveats <- function(search) {
  variables <- search$variables
  gone <- take(variables, !is.na(variables$left_out))
  hubs <- searched_names(variables)[search$hubs]
  c(
    if (length(gone$name) > 0L) {
      reasons <- paste0("`", gone$name, "` (", gone$left_out, ")")
      paste0("Left out of the search: ", quote_names(reasons, 20L, quote = ""), ".")
    },
    if (length(hubs) > 0L) {
      paste0("Only the most relevant conditioning sets were tried around ", quote_names(hubs), ".")
    },
    if (extends_to_dag(search)) {
      "The graph extends to a DAG."
    } else {
      "The graph does not extend to a DAG without a new collider or a cycle."
    }
  )
}

extends_to_dag <- function(search) length(search$order) == sum(is.na(search$variables$left_out))

#' Print and summarise a graph
#'
#' `print()` lists the edges with their strengths. `summary()` says what was done to the data, how
#' the graph was found and what it assumes, in sentences that can go into a methods section.
#'
#' @param x,object A [causal_graph].
#' @param max_edges A whole number or `Inf`, the most edges to list. The strongest are shown.
#' @param ... Ignored.
#' @return `print()` returns `x` invisibly. `summary()` returns a list that prints as text, with the
#'   paragraphs `data`, `method`, `knowledge`, `result` and `assumptions`, and the data frames
#'   `variables`, `edges`, `conflicts` and `ambiguous` (triples that may or may not be colliders).
#' @examples
#' graph <- rank_pc(airquality, alpha = 0.05, tiers = list(c("Month", "Day")))
#' graph
#' summary(graph)
#' @export
summary.causal_graph <- function(object, ...) {
  search <- search_record(object)
  edges <- edge_table(object)
  conflicts <- graph_conflicts(object)
  names <- searched_names(search$variables)
  ambiguous <- list2DF(lapply(search$ambiguous, function(nodes) names[nodes]))
  paragraphs <- list(
    data = describe_variables(search$variables, search$method$rows),
    method = search$method$description,
    knowledge = describe_knowledge(search$knowledge, sum(conflicts$with_knowledge)),
    result = c(
      paste0("The graph has ", count_edges(edges), "."),
      describe_doubts(sum(!conflicts$with_knowledge), nrow(ambiguous)),
      graph_caveats(search)
    ),
    assumptions = c(
      search$method$assumptions,
      "Reading the arrows as causes assumes that no common cause is unmeasured, that there is no",
      "feedback and no selection on the variables, and that no dependence cancels exactly",
      "(faithfulness). An undirected edge is one whose direction the data leave open."
    )
  )
  tables <- list(
    name = search$method$name, variables = search$variables, edges = edges, conflicts = conflicts,
    ambiguous = ambiguous
  )
  structure(c(lapply(paragraphs, paste, collapse = " "), tables), class = "summary.causal_graph")
}

describe_doubts <- function(conflicts, ambiguous) {
  c(
    paste0("The evidence contradicted itself in ", count_of(conflicts, "place"), "."),
    paste0("The tests left ", count_of(ambiguous, "possible collider"), " undecided.")
  )[c(conflicts, ambiguous) > 0L]
}

describe_variables <- function(variables, rows) {
  size <- paste(c(count_of(nrow(variables), "variable"), count_rows(rows)), collapse = " and ")
  if (is.null(variables$type)) {
    return(paste0("The input had ", size, "."))
  }
  words <- c(number = "numeric", ordered = "ordinal", unordered = "nominal", empty = "empty")
  kinds <- ifelse(variables$levels %in% 2L, "binary", words[variables$type])
  # A copula fit also tells ordinal and tied numbers from continuous ones.
  if (!is.null(variables$read_as)) {
    kinds <- replace(variables$read_as, is.na(variables$read_as), "unused")
  }
  counts <- table(kinds)
  missing <- rows - variables$observed[variables$type != "empty"]
  notes <- take(variables, nzchar(variables$notes))
  c(
    paste0("The data had ", size, ": ", quote_names(paste(counts, names(counts)), quote = ""), "."),
    if (any(missing > 0)) {
      paste0(
        "In ", count_of(sum(missing > 0), "variable"), " values were missing (",
        format(100 * mean(missing) / rows, digits = 2L), "% of all cells)."
      )
    },
    utils::head(paste0("`", notes$name, "`: ", notes$notes, recycle0 = TRUE), 20L),
    if (length(notes$name) > 20L) "The table `variables` has the notes on the other columns."
  )
}

describe_knowledge <- function(knowledge, disagreements) {
  list_arcs <- function(arcs, verb) {
    arrows <- paste(knowledge$names[arcs$from], "->", knowledge$names[arcs$to], recycle0 = TRUE)
    if (length(arrows) > 0L) paste0("The search ", verb, " ", quote_names(arrows, 10L), ".")
  }
  tiers <- vapply(split(knowledge$names, knowledge$tiers), quote_names, "", most = 10L)
  stated <- c(
    if (length(tiers) > 0L) {
      paste0(
        "No variable could cause one in an earlier tier: ",
        paste0("(", seq_along(tiers), ") ", tiers, collapse = "; "), "."
      )
    },
    list_arcs(knowledge$forbidden, "forbade"), list_arcs(knowledge$required, "required")
  )
  if (is.null(stated)) {
    return("No prior knowledge was used.")
  }
  if (disagreements == 0L) {
    return(c(stated, "The search met no conflict with this."))
  }
  c(stated, paste0("The data disagreed with this in ", count_of(disagreements, "place"), "."))
}

#' @export
print.summary.causal_graph <- function(x, ...) {
  cat(x$name, "\n", sep = "")
  headings <- c("Data", "Method", "Knowledge", "Result", "Assumptions")
  paragraphs <- x[c("data", "method", "knowledge", "result", "assumptions")]
  for (i in seq_along(headings)) {
    cat("\n")
    write_paragraph(headings[i], ": ", paragraphs[[i]])
  }
  if (nrow(x$conflicts) > 0L) cat("\n")
  write_conflicts(x$conflicts, 20L)
  invisible(x)
}

#' @rdname summary.causal_graph
#' @export
print.causal_graph <- function(x, max_edges = 30, ...) {
  max_edges <- check_count(max_edges, min = 0L, max = Inf)
  search <- search_record(x)
  edges <- edge_table(x)
  settings <- vapply(search$method$settings, format, "")
  write_paragraph(
    search$method$name, ": ", count_of(igraph::vcount(x), "variable"), ", ", count_edges(edges)
  )
  facts <- c(count_rows(search$method$rows), paste(names(settings), "=", settings, recycle0 = TRUE))
  if (length(facts) > 0L) cat(paste0(facts, c(rep(",", length(facts) - 1L), "")), fill = TRUE)
  shown <- sort(utils::head(order(-abs(edges$strength)), max_edges))
  write_some(format_edges(edges[shown, ]), nrow(edges), "edge_table()")
  alone <- setdiff(node_names(x), c(edges$from, edges$to))
  alone <- intersect(searched_names(search$variables), alone)
  if (length(alone) > 0L) write_paragraph("Without edges: ", quote_names(alone, 10L), ".")
  write_conflicts(graph_conflicts(x), 5L)
  write_paragraph(paste(graph_caveats(search), collapse = " "))
  invisible(x)
}
