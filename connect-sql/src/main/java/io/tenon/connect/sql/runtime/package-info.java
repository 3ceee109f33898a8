/**
 * Assembles the operators of a fragment, from its source or its shuffle to its topics, and runs
 * them.
 */
@NullMarked
package io.tenon.connect.sql.runtime;

import org.jspecify.annotations.NullMarked;
