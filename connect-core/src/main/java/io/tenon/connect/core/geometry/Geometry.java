package io.tenon.connect.core.geometry;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable geometry. A point, a line string and a circular string have coordinates. Every other
 * type has parts: a polygon's are its rings, as line strings, with the outer ring first.
 *
 * <p>As in PostGIS and in Debezium's events, x is the longitude and y is the latitude.
 */
public final class Geometry {
  /** The deepest nesting of parts. */
  public static final int MAX_DEPTH = 32;

  private final GeometryType type;
  private final Axes axes;
  private final double[] coordinates;
  private final List<Geometry> parts;
  private final int srid;

  /** The coordinates that each point has. */
  public enum Axes {
    XY(false, false),
    XYZ(true, false),
    XYM(false, true),
    XYZM(true, true);

    final boolean z;
    final boolean m;

    Axes(boolean z, boolean m) {
      this.z = z;
      this.m = m;
    }

    static Axes of(boolean z, boolean m) {
      if (z) {
        return m ? XYZM : XYZ;
      }
      return m ? XYM : XY;
    }

    public int count() {
      return name().length();
    }
  }

  private Geometry(
      GeometryType type, Axes axes, double[] coordinates, List<Geometry> parts, int srid) {
    this.type = type;
    this.axes = axes;
    this.coordinates = coordinates;
    this.parts = parts;
    this.srid = srid;
  }

  public static Geometry point(double x, double y) {
    return ofCoordinates(GeometryType.POINT, Axes.XY, new double[] {x, y});
  }

  /** Reads WKB in ISO's form or in the extended form, in either byte order. */
  public static Geometry ofWkb(byte[] wkb) {
    return Wkb.read(wkb);
  }

  /** Reads WKT, which may start with an SRID, as in {@code SRID=4326;POINT(3 4)}. */
  public static Geometry ofWkt(String wkt) {
    return WktParser.parse(wkt);
  }

  /** A point whose coordinates are all NaN is empty, because WKB has no other way to say so. */
  static Geometry ofCoordinates(GeometryType type, Axes axes, double[] coordinates) {
    boolean empty =
        type == GeometryType.POINT && Arrays.stream(coordinates).allMatch(Double::isNaN);
    return new Geometry(type, axes, empty ? new double[0] : coordinates, List.of(), 0);
  }

  static Geometry ofParts(GeometryType type, Axes axes, List<Geometry> parts) {
    for (Geometry part : parts) {
      if (!type.mayContain(part.type)) {
        throw new BadRecordException("a " + type + " cannot contain a " + part.type);
      } else if (part.axes != axes) {
        throw new BadRecordException("the geometry mixes " + axes + " and " + part.axes);
      }
    }
    return new Geometry(type, axes, new double[0], List.copyOf(parts), 0);
  }

  static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new BadRecordException("the geometry is nested more than " + MAX_DEPTH + " deep");
    }
  }

  public GeometryType type() {
    return type;
  }

  public Axes axes() {
    return axes;
  }

  /** Returns the identifier of the spatial reference system, or 0 if there is none. */
  public int srid() {
    return srid;
  }

  public Geometry withSrid(int other) {
    return new Geometry(type, axes, coordinates, parts, other);
  }

  public List<Geometry> parts() {
    return parts;
  }

  /** Returns the number of this geometry's own points, which excludes those of its parts. */
  public int pointCount() {
    return coordinates.length / axes.count();
  }

  public double x(int point) {
    return coordinate(point, 0);
  }

  public double y(int point) {
    return coordinate(point, 1);
  }

  public double coordinate(int point, int axis) {
    return coordinates[point * axes.count() + axis];
  }

  public boolean isEmpty() {
    return coordinates.length == 0 && parts.isEmpty();
  }

  /** Returns ISO's WKB, little-endian. It has no SRID. */
  public byte[] wkb() {
    return Wkb.write(this, false);
  }

  /** Returns PostGIS's extended WKB, little-endian, which has the SRID if there is one. */
  public byte[] ewkb() {
    return Wkb.write(this, true);
  }

  /** Returns ISO's WKT, with enough digits to restore each coordinate. It has no SRID. */
  public String wkt() {
    StringBuilder text = new StringBuilder();
    appendWkt(text, true);
    return text.toString();
  }

  /** Returns the WKT, after the SRID if there is one, as in {@code SRID=4326;POINT(3 4)}. */
  public String ewkt() {
    return srid == 0 ? wkt() : "SRID=" + srid + ";" + wkt();
  }

  private void appendWkt(StringBuilder text, boolean named) {
    if (named) {
      text.append(type);
      if (axes != Axes.XY) {
        text.append(' ').append(axes.name().substring(2));
      }
      text.append(axes != Axes.XY || isEmpty() ? " " : "");
    }
    if (isEmpty()) {
      text.append("EMPTY");
      return;
    }
    text.append('(');
    for (int i = 0; i < coordinates.length; i++) {
      if (i > 0) {
        text.append(i % axes.count() == 0 ? ',' : ' ');
      }
      String number = Double.toString(coordinates[i]);
      text.append(number, 0, number.length() - (number.endsWith(".0") ? 2 : 0));
    }
    for (int i = 0; i < parts.size(); i++) {
      Geometry part = parts.get(i);
      part.appendWkt(text.append(i > 0 ? "," : ""), part.type != type.unnamedPart());
    }
    text.append(')');
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Geometry that
        && type == that.type
        && axes == that.axes
        && srid == that.srid
        && Arrays.equals(coordinates, that.coordinates)
        && parts.equals(that.parts);
  }

  @Override
  public int hashCode() {
    return Objects.hash(type, srid, Arrays.hashCode(coordinates), parts);
  }

  @Override
  public String toString() {
    return ewkt();
  }
}
