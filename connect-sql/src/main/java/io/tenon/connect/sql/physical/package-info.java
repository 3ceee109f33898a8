/** The physical plan: a logical plan cut at its shuffles, with the columns that each step needs. */
@NullMarked
package io.tenon.connect.sql.physical;

import org.jspecify.annotations.NullMarked;
