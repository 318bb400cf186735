# From the palette of Okabe and Ito, which colour-blind readers can tell apart.
plot_colours <- c(blue = "#0072B2", vermillion = "#D55E00", green = "#009E73", grey = "grey45")
