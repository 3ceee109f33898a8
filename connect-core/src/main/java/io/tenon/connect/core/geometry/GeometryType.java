package io.tenon.connect.core.geometry;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The types of the OGC's Simple Features and of SQL/MM. Each has the name that WKT gives it. */
public enum GeometryType {
  POINT(1),
  LINESTRING(2),
  POLYGON(3),
  MULTIPOINT(4),
  MULTILINESTRING(5),
  MULTIPOLYGON(6),
  GEOMETRYCOLLECTION(7),
  CIRCULARSTRING(8),
  COMPOUNDCURVE(9),
  CURVEPOLYGON(10),
  MULTICURVE(11),
  MULTISURFACE(12),
  POLYHEDRALSURFACE(15),
  TIN(16),
  TRIANGLE(17);

  private static final List<GeometryType> ALL = List.of(values());

  /** The type's number in WKB. */
  final int code;

  GeometryType(int code) {
    this.code = code;
  }

  static @Nullable GeometryType ofCode(int code) {
    for (GeometryType type : ALL) {
      if (type.code == code) {
        return type;
      }
    }
    return null;
  }

  static @Nullable GeometryType named(String name) {
    return ALL.stream().filter(type -> type.name().equals(name)).findAny().orElse(null);
  }

  /** Returns whether a geometry of this type consists of points, and not of other geometries. */
  boolean hasCoordinates() {
    return this == POINT || this == LINESTRING || this == CIRCULARSTRING;
  }

  /** Returns whether the parts are rings, which have no header of their own in WKB. */
  boolean hasRings() {
    return this == POLYGON || this == TRIANGLE;
  }

  /** Returns the type of a part that WKT does not name, or null if it names every part. */
  @Nullable GeometryType unnamedPart() {
    return switch (this) {
      case MULTIPOINT -> POINT;
      case POLYGON, TRIANGLE, MULTILINESTRING, COMPOUNDCURVE, CURVEPOLYGON, MULTICURVE ->
          LINESTRING;
      case MULTIPOLYGON, MULTISURFACE, POLYHEDRALSURFACE -> POLYGON;
      case TIN -> TRIANGLE;
      case POINT, LINESTRING, CIRCULARSTRING, GEOMETRYCOLLECTION -> null;
    };
  }

  boolean mayContain(GeometryType part) {
    return switch (this) {
      case GEOMETRYCOLLECTION -> true;
      case COMPOUNDCURVE -> part == LINESTRING || part == CIRCULARSTRING;
      case CURVEPOLYGON, MULTICURVE -> part == COMPOUNDCURVE || COMPOUNDCURVE.mayContain(part);
      case MULTISURFACE -> part == POLYGON || part == CURVEPOLYGON;
      default -> part == unnamedPart();
    };
  }
}
