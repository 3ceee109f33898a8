/** What compiled expressions are made of: evaluators, calls, parameter types and casts. */
@NullMarked
package io.tenon.connect.sql.eval;

import org.jspecify.annotations.NullMarked;
