/** The demo: an enriched copy of a live table, end to end, on servers that it starts itself. */
@NullMarked
package io.tenon.connect.demo;

import org.jspecify.annotations.NullMarked;
