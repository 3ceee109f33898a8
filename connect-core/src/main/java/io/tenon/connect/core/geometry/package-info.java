/**
 * Geometries in the forms that databases exchange: well-known binary (WKB) and well-known text
 * (WKT), each also in PostGIS's extended form, which includes the SRID.
 */
@NullMarked
package io.tenon.connect.core.geometry;

import org.jspecify.annotations.NullMarked;
