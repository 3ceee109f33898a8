/** SQL on records: its parser, syntax tree, analysis, functions and evaluation. */
@NullMarked
package io.tenon.connect.transforms.sql;

import org.jspecify.annotations.NullMarked;
