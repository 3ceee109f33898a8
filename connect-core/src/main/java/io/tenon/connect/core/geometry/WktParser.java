package io.tenon.connect.core.geometry;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Parses well-known text, in ISO's form and in PostGIS's. The latter may start with an SRID, joins
 * the M to the type's name, and leaves a Z axis to be seen from the number of coordinates.
 */
final class WktParser {
  private static final Pattern SRID = Pattern.compile("\\s*+SRID=(-?\\d{1,10});");
  private static final Pattern NAME = Pattern.compile("\\s*+([A-Z]{3,18}?) *(ZM|Z|M)?\\b");
  private static final Pattern EMPTY = Pattern.compile("\\s*+EMPTY");
  private static final Pattern NUMBER =
      Pattern.compile(
          "\\s*+([-+]?(?:(?:\\d++\\.?\\d*+|\\.\\d++)(?:E[-+]?\\d++)?|NAN|INFINITY))(?=[\\s,)])");
  private static final Pattern FIRST_POINT = Pattern.compile("\\(\\s*+(?:[-+.\\d]|NAN|INF)");
  private static final Pattern STATED_AXES = Pattern.compile("[A-Z] ?(ZM|Z|M)\\b");

  private final String text;
  private final Matcher matcher;
  private int position;

  /** All points of a geometry have the same axes. */
  private Geometry.Axes axes = Geometry.Axes.XY;

  private WktParser(String text) {
    this.text = text.toUpperCase(Locale.ROOT);
    matcher = SRID.matcher(this.text);
  }

  static Geometry parse(String text) {
    WktParser parser = new WktParser(text);
    long srid = parser.accept(SRID) ? Long.parseLong(parser.matcher.group(1)) : 0;
    if (srid != (int) srid) {
      throw parser.expected("an SRID of 32 bits");
    }
    parser.findAxes();
    Geometry geometry = parser.geometry(null, 0);
    if (!parser.text.substring(parser.position).isBlank()) {
      throw parser.expected("the end");
    }
    return geometry.withSrid((int) srid);
  }

  /** Looks ahead, because an empty part may come before the first point. */
  private void findAxes() {
    int start = position;
    if (matcher.usePattern(STATED_AXES).find(start)) {
      axes = Geometry.Axes.valueOf("XY" + matcher.group(1));
    } else if (matcher.usePattern(FIRST_POINT).find(start)) {
      position = matcher.start() + 1;
      int count = 0;
      while (count < 4 && accept(NUMBER)) {
        count++;
      }
      axes = Geometry.Axes.of(count > 2, count > 3);
      position = start;
    }
  }

  private Geometry geometry(@Nullable GeometryType unnamed, int depth) {
    Geometry.checkDepth(depth);
    int start = position;
    GeometryType named = accept(NAME) ? GeometryType.named(matcher.group(1)) : null;
    if (named != null) {
      if (matcher.group(2) != null && !axes.name().equals("XY" + matcher.group(2))) {
        throw expected("the same axes in every part");
      }
      return body(named, depth);
    }
    position = start;
    if (unnamed == null) {
      throw expected("a type such as POINT");
    } else if (unnamed == GeometryType.POINT && accept(NUMBER)) {
      // The points of a MULTIPOINT need no parentheses.
      position = start;
      DoubleStream.Builder coordinates = DoubleStream.builder();
      point(coordinates);
      return Geometry.ofCoordinates(unnamed, axes, coordinates.build().toArray());
    }
    return body(unnamed, depth);
  }

  private Geometry body(GeometryType type, int depth) {
    DoubleStream.Builder coordinates = DoubleStream.builder();
    List<Geometry> parts = new ArrayList<>();
    if (!accept(EMPTY)) {
      require('(');
      do {
        if (type.hasCoordinates()) {
          point(coordinates);
        } else {
          // A ring is no level of its own, as in WKB.
          parts.add(part(type, type.hasRings() ? depth : depth + 1));
        }
      } while (type != GeometryType.POINT && accept(','));
      require(')');
    }
    return type.hasCoordinates()
        ? Geometry.ofCoordinates(type, axes, coordinates.build().toArray())
        : Geometry.ofParts(type, axes, parts);
  }

  private Geometry part(GeometryType of, int depth) {
    return of.hasRings() ? body(GeometryType.LINESTRING, depth) : geometry(of.unnamedPart(), depth);
  }

  private void point(DoubleStream.Builder coordinates) {
    for (int axis = 0; axis < axes.count(); axis++) {
      if (!accept(NUMBER)) {
        throw expected("a coordinate");
      }
      String number = matcher.group(1);
      double value = Double.parseDouble(number.replace("NAN", "NaN").replace("NFINITY", "nfinity"));
      if (Double.isInfinite(value) && !number.endsWith("Y")) {
        throw expected("a coordinate that fits a double");
      }
      coordinates.add(value);
    }
  }

  private boolean accept(Pattern token) {
    boolean found = matcher.usePattern(token).region(position, text.length()).lookingAt();
    if (found) {
      position = matcher.end();
    }
    return found;
  }

  private boolean accept(char mark) {
    while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
      position++;
    }
    boolean found = position < text.length() && text.charAt(position) == mark;
    position += found ? 1 : 0;
    return found;
  }

  private void require(char mark) {
    if (!accept(mark)) {
      throw expected("\"" + mark + "\"");
    }
  }

  private BadRecordException expected(String what) {
    return new BadRecordException(
        "the geometry is not valid WKT: expected " + what + " at character " + (position + 1));
  }
}
