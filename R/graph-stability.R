# The stability plot: a bar per edge, split by the direction that the resamples gave it.

scene_stability <- function(request, room, line) {
  picture <- request$picture
  edges <- take(picture$edges, order(-picture$edges$frequency, -picture$edges$forward))
  fills <- if (request$colour) {
    c(plot_colours[["blue"]], "grey80", plot_colours[["vermillion"]])
  } else {
    c("grey20", "white", "grey65")
  }
  entries <- list(label = c("left to right", "no direction", "right to left"), fill = fills)
  key <- scene_key(take(entries, request$legend), room[1L], 0.88 * line)
  bottom <- key$height + 2.4 * line
  pitch <- (room[2L] - bottom) / length(edges$from)
  text <- paste(picture$text[edges$from], type_field(edges$type, "symbol"), picture$text[edges$to])
  small <- min(line, pitch, line * 0.55 * room[1L] / max(text_width(text, line)))
  left <- max(text_width(text, small)) + 0.5 * line
  at <- function(share) left + share * (room[1L] - left - line)
  y <- bottom + pitch * (rev(seq_along(text)) - 0.5)
  ticks <- seq(0, 1, by = 0.25)
  grid <- join_scenes(function(tick) {
    scene_line(cbind(at(tick), c(bottom - 0.2 * line, max(y) + pitch / 2)), "grey75", 0.6)
  }, ticks)
  stops <- at(cbind(0, edges$forward, edges$frequency - edges$backward, edges$frequency))
  bars <- join_scenes(function(i, part) {
    ends <- stops[i, part + 0:1]
    box <- c(mean(ends), y[i], diff(ends), min(0.7 * pitch, 2 * line))
    scene_box(box, fills[part], "grey35", 0.3)
  }, rep(seq_along(y), 3L), rep(1:3, each = length(y)))
  c(
    grid, bars, key$scene, scene_text(cbind(left - 0.4 * line, y), text, small, adjust = 1),
    scene_text(cbind(at(ticks), bottom - 0.7 * line), paste0(100 * ticks, "%"), 0.88 * line),
    scene_text(c(at(0.5), bottom - 1.8 * line), "Share of resamples", line)
  )
}
