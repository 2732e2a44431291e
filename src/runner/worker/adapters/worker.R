# Makes an R function speak the protocol of docs/reference/worker-protocol.md. It starts in the spec's folder, with the
# script and the function's name as its arguments. The script has the global environment to itself, and cannot
# mask what is used here.
local(envir = new.env(parent = baseenv()), {
  seed_names <- c("seed", "Seed", "SEED", "random_state", "random_seed", "random.seed", "rng_seed", "rseed")
  # The keys of a request, named by the arguments that take them.
  given_by_drove <- function(arguments) {
    keys <- intersect(c("steps", "config", "replicate"), arguments)
    seed <- utils::head(intersect(seed_names, arguments), 1)
    stats::setNames(c(keys, rep("seed", length(seed))), c(keys, seed))
  }
  requests <- file("/dev/fd/3", "r", raw = TRUE, encoding = "native.enc")
  replies <- file("/dev/fd/4", "w", raw = TRUE)

  send <- function(message) {
    flush(stdout())
    line <- jsonlite::toJSON(message, digits = NA, null = "null", auto_unbox = TRUE)
    writeLines(line, replies, useBytes = TRUE)
    flush(replies)
  }

  # jsonlite writes only 15 digits.
  exactly <- function(numbers) sprintf("%.17g", as.numeric(numbers))

  # Gives list(value = ) or list(error = ). R warns of which file it cannot open, and then fails without its name.
  attempt <- function(action) {
    warned <- NULL
    calls <- list()
    tryCatch(
      withCallingHandlers(
        list(value = action()),
        warning = function(condition) warned <<- conditionMessage(condition),
        error = function(condition) calls <<- sys.calls()
      ),
      error = function(condition) {
        lines <- vapply(calls, function(call) {
          place <- attr(call, "srcref")
          where <- if (is.null(place)) "" else sprintf(" at %s#%d", utils::getSrcFilename(place), place[1])
          paste0(deparse(call, nlines = 1), where)
        }, "")
        lines <- lines[-seq_len(match("action()", lines, 1))]
        lines <- lines[!grepl("^(\\.handleSimpleError|h\\(|\\(function \\(cond|do\\.call\\(name)", lines)]
        words <- conditionMessage(condition)
        if (!is.null(warned) && grepl("cannot open", words)) words <- warned
        writeLines(c("Traceback (most recent call last):", paste(" ", lines), paste("Error:", words)), stderr())
        list(error = words)
      }
    )
  }

  # A default that is more than arithmetic on constants is left to R.
  describe_param <- function(name, defaults) {
    if (identical(deparse(defaults[[name]]), "")) return(list(required = FALSE))
    default <- defaults[[name]]
    is_constant <- all(all.names(default) %in% c("c", "+", "-", "*", "/", "^", "(", "pi", "T", "F"))
    value <- if (is_constant) eval(default, baseenv())
    if (is.character(value) && length(value) > 1) return(list(type = "choice", default = value[1], choices = value))
    is_plain <- length(value) == 1 && !is.na(value) && !is.infinite(value) && is.null(names(value))
    if (!is_plain) return(list(required = FALSE))
    type <- c(double = "real", integer = "int", logical = "bool", character = "choice")[[typeof(value)]]
    list(type = type, default = if (type == "real") exactly(value) else value)
  }

  describe <- function(model) {
    defaults <- as.list(formals(model))
    names <- setdiff(names(defaults), c(names(given_by_drove(as.character(names(defaults)))), "..."))
    params <- lapply(stats::setNames(names, names), describe_param, defaults)
    greeting <- list(protocol = 1, more_params = "..." %in% names(defaults), real_numbers = TRUE)
    greeting$uses_config <- "config" %in% names(defaults)
    if (length(params)) greeting$params <- params
    if ("steps" %in% names(defaults) && is.numeric(defaults[["steps"]])) greeting$steps <- defaults[["steps"]]
    greeting
  }

  # R has no single values, so a vector of one counts as that. A table's column never does.
  columns_of <- function(result) {
    if (stats::is.ts(result)) {
      values <- if (is.matrix(result)) as.data.frame(result) else list(value = as.numeric(result))
      result <- data.frame(time = as.numeric(stats::time(result)), values, check.names = FALSE)
    }
    if (is.matrix(result) && !is.null(colnames(result))) result <- as.data.frame(unclass(result))
    is_unnamed <- is.atomic(result) && length(result) && is.null(dim(result)) && is.null(names(result))
    if (is_unnamed) result <- list(value = result)
    if (is.null(names(result)) || !all(nzchar(names(result))) || anyDuplicated(names(result))) {
      stop("the function must return a list, data frame, matrix or vector with a name for each stat", call. = FALSE)
    }
    lapply(as.list(result), function(values) {
      if (!(is.numeric(values) || is.logical(values)) || NCOL(values) > 1) return(paste("a", class(values)[1]))
      if (is.data.frame(result)) I(exactly(values)) else exactly(values)
    })
  }

  # The global environment and all that can be reached from it, each with its variables. R copies a value when it is
  # changed, so these stay as they are.
  save_state <- function() {
    saved <- list()
    visit <- function(item) {
      if (is.function(item)) item <- environment(item)
      if (is.list(item)) for (part in unclass(item)) if (!missing(part)) visit(part)
      if (!is.environment(item) || (nzchar(environmentName(item)) && !identical(item, globalenv()))) return()
      for (known in saved) if (identical(known$place, item)) return()
      names <- Filter(function(name) !bindingIsActive(name, item), ls(item, all.names = TRUE))
      values <- mget(names, envir = item)
      saved[[length(saved) + 1]] <<- list(place = item, values = values, names = ls(item, all.names = TRUE))
      visit(values)
      visit(parent.env(item))
    }
    visit(globalenv())
    saved
  }

  restore_state <- function(saved) {
    for (each in saved) {
      rm(list = setdiff(ls(each$place, all.names = TRUE), each$names), envir = each$place)
      open <- Filter(function(name) !exists(name, each$place, inherits = FALSE) || !bindingIsLocked(name, each$place),
                     setdiff(names(each$values), "..."))
      list2env(each$values[open], each$place)
    }
  }

  # The files that the model reads, by way of the functions that R's readers and those of its packages call. Tracing
  # slows every run, so Drove asks for it only in the worker that it first meets.
  home <- getwd()
  began <- Sys.time()
  opened <- character()
  watch_files <- function() {
    note <- function(path) {
      if (is.character(path)) opened <<- c(opened, ifelse(grepl("^[/~]", path), path, file.path(getwd(), path)))
    }
    paths <- c(file = "description", gzfile = "description", normalizePath = "path")
    for (reader in names(paths)) {
      suppressMessages(trace(reader, as.call(list(note, as.name(paths[[reader]]))), print = FALSE, where = baseenv()))
    }
  }

  # Relative to the spec if they are in its folder. A file that has changed since the start is an output.
  data_files <- function(run_folder = NULL) {
    paths <- unique(path.expand(opened))
    others <- c(.libPaths(), R.home(), Sys.getenv("TMPDIR"), run_folder, "/usr", "/etc", "/proc", "/sys")
    for (folder in others[nzchar(others)]) paths <- paths[!startsWith(paths, paste0(folder, "/"))]
    paths <- paths[which(utils::file_test("-f", paths) & file.mtime(paths) < began)]
    I(ifelse(startsWith(paths, paste0(home, "/")), substring(paths, nchar(home) + 2), paths))
  }

  reply_to <- function(request, done) {
    c(list(stats = done$value), if (!is.null(request$trial)) list(data = data_files(request$folder)))
  }

  load_model <- function(script, name) {
    if (nzchar(Sys.getenv("DROVE_LIST_DATA"))) watch_files()
    set.seed(0)
    source(script, keep.source = TRUE)
    if (!exists(name, globalenv(), mode = "function", inherits = FALSE)) {
      own <- Filter(function(each) is.function(globalenv()[[each]]), ls(globalenv()))
      if (!length(own)) own <- "none"
      stop(sprintf("%s has no function %s; it has %s", basename(script), name, toString(own)), call. = FALSE)
    }
    c(describe(globalenv()[[name]]), list(data = data_files()))
  }

  serve <- function(script, name) {
    if (!requireNamespace("jsonlite", quietly = TRUE)) stop('Drove needs jsonlite: install.packages("jsonlite")')
    options(warn = 1)
    loaded <- attempt(function() load_model(script, name))
    send(if (is.null(loaded$error)) loaded$value else loaded)
    if (!is.null(loaded$error)) quit(status = 1)
    given <- given_by_drove(as.character(names(formals(globalenv()[[name]]))))
    state <- save_state()
    kinds <- RNGkind()
    while (length(line <- readLines(requests, 1, encoding = "UTF-8"))) {
      request <- jsonlite::parse_json(line)
      setwd(request$folder)
      set.seed(request$seed, kinds[1], kinds[2], kinds[3])
      done <- attempt(function() {
        result <- do.call(name, c(request$params, stats::setNames(request[given], names(given))), envir = globalenv())
        columns_of(result)
      })
      # A failed run may have left connections open, of which R has few.
      send(if (is.null(done$error)) reply_to(request, done) else c(done, restart = length(getAllConnections()) > 5))
      restore_state(state)
    }
  }

  do.call(serve, as.list(commandArgs(trailingOnly = TRUE)))
})
