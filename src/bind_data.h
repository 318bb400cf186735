// From R's coded columns to the core's data set.
#pragma once

#include <string>
#include <vector>

#include "core/data/derived.h"
#include "core/model/term.h"
#include "host.h"

namespace causalmine {

// `variables` comes from code_variables(), and must outlive the result.
data::CodedColumns read_coded_columns(const Rcpp::List& variables);

// A list of each tie's `kind` by name, and its `columns` from 1.
Rcpp::List wrap_ties(const std::vector<data::Tie>& ties);

// A term's key as a list of its `shape` by name, and its `columns` and `bins` from 1.
model::TermKey read_term_key(const Rcpp::List& key);
Rcpp::List wrap_term_key(const model::TermKey& key);

}  // namespace causalmine
