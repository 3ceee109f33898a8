package io.tenon.connect.clickhouse.types;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses the server's type names into {@link ColumnType}s. */
public final class ColumnTypes {
  private static final Pattern INTEGER = Pattern.compile("(U?)Int(8|16|32|64|128|256)");
  private static final Pattern NAMED =
      Pattern.compile("(" + ClickHouseSyntax.NAME + ") (.*)", Pattern.DOTALL);

  private static final String INTERVAL = "Interval";

  private final TimeTypes times;
  private final DurationTypes durations;
  private final GeoTypes geo;
  private final ServerTypes server;
  private final RoundingMode rounding;
  private final boolean ignoresUnknownFields;

  public ColumnTypes(
      ServerTypes server,
      TimeRules rules,
      RoundingMode rounding,
      boolean ignoresUnknownFields,
      int srid) {
    times = new TimeTypes(rules, server);
    durations = new DurationTypes(rules);
    geo = new GeoTypes(srid);
    this.server = server;
    this.rounding = rounding;
    this.ignoresUnknownFields = ignoresUnknownFields;
  }

  /**
   * Returns empty if the sink cannot write the type or any type inside it. Tuple and JSON columns
   * do not unwrap unions: they hold only objects, so they take a union's branches as fields.
   * Variant and Dynamic columns unwrap them themselves.
   */
  public Optional<ColumnType> of(String type) {
    List<String> arguments = ClickHouseSyntax.arguments(type);
    String family = familyOf(type);
    return switch (family) {
      case "Nullable" -> of(arguments.get(0)).map(ColumnType::nullable);
      case "LowCardinality" -> of(arguments.get(0));
      case "SimpleAggregateFunction" -> of(arguments.get(1));
      case "Array" ->
          of(arguments.get(0)).map(CollectionTypes::array).map(ColumnType::unwrappingUnions);
      case "Map" ->
          of(arguments.get(0))
              .flatMap(key -> of(arguments.get(1)).map(value -> CollectionTypes.map(key, value)))
              .map(ColumnType::unwrappingUnions);
      case "Tuple" -> tuple(arguments);
      case "Nested" -> tuple(arguments).map(CollectionTypes::array);
      case "Variant" -> variant(arguments);
      case "Dynamic" -> Optional.of(DynamicType.of(this, server.hasTime64()));
      case "QBit" ->
          of(arguments.get(0))
              .map(element -> CollectionTypes.vector(element, Integer.parseInt(arguments.get(1))))
              .map(ColumnType::unwrappingUnions);
      case "JSON" -> Optional.of(TextTypes.JSON);
      default -> Optional.ofNullable(scalar(family, arguments)).map(ColumnType::unwrappingUnions);
    };
  }

  private @Nullable ColumnType scalar(String family, List<String> arguments) {
    Matcher integer = INTEGER.matcher(family);
    if (integer.matches()) {
      return NumberTypes.integer(Integer.parseInt(integer.group(2)), integer.group(1).isEmpty());
    } else if (family.startsWith(INTERVAL)) {
      return durations.interval(family.substring(INTERVAL.length()));
    }
    return switch (family) {
      case "Float32" -> NumberTypes.FLOAT32;
      case "Float64" -> NumberTypes.FLOAT64;
      case "BFloat16" -> NumberTypes.BFLOAT16;
      case "Bool" -> NumberTypes.BOOL;
      case "Decimal" ->
          NumberTypes.decimal(
              Integer.parseInt(arguments.get(0)), Integer.parseInt(arguments.get(1)), rounding);
      case "String" -> TextTypes.STRING;
      case "FixedString" -> TextTypes.fixedString(Integer.parseInt(arguments.get(0)));
      case "UUID" -> TextTypes.UUID;

      case "Enum8" -> TextTypes.enumeration(arguments, Byte.BYTES);
      case "Enum16" -> TextTypes.enumeration(arguments, Short.BYTES);
      case "IPv4" -> AddressTypes.IPV4;
      case "IPv6" -> AddressTypes.IPV6;
      case "Point",
          "Ring",
          "LineString",
          "MultiLineString",
          "Polygon",
          "MultiPolygon",
          "Geometry" ->
          geo.named(family);
      default -> temporal(family, arguments);
    };
  }

  private @Nullable ColumnType temporal(String family, List<String> arguments) {
    return switch (family) {
      case "Time" -> durations.time(0, Integer.BYTES);
      case "Time64" -> durations.time(Integer.parseInt(arguments.get(0)), Long.BYTES);
      case "Date" -> times.date();
      case "Date32" -> times.date32();
      case "DateTime" -> times.dateTime(arguments);
      case "DateTime64" -> times.dateTime64(arguments);
      default -> null;
    };
  }

  private Optional<ColumnType> variant(List<String> names) {
    List<VariantType.Member> members = new ArrayList<>();
    for (String name : names) {
      String bare =
          name.startsWith("LowCardinality(") ? ClickHouseSyntax.arguments(name).get(0) : name;
      List<String> elements =
          bare.startsWith("Tuple(") ? elementNames(ClickHouseSyntax.arguments(bare)) : List.of();
      of(name)
          .map(type -> new VariantType.Member(members.size(), name, familyOf(bare), elements, type))
          .ifPresent(members::add);
    }
    return members.size() < names.size()
        ? Optional.empty()
        : Optional.of(new VariantType(members).type());
  }

  private static String familyOf(String type) {
    return type.split("\\(", 2)[0];
  }

  private static List<String> elementNames(List<String> elements) {
    return elements.stream()
        .map(NAMED::matcher)
        .filter(Matcher::matches)
        .map(named -> ClickHouseSyntax.unquote(named.group(1)))
        .toList();
  }

  private Optional<ColumnType> tuple(List<String> elements) {
    List<ColumnType> types = new ArrayList<>();
    for (String element : elements) {
      Matcher named = NAMED.matcher(element);
      of(named.matches() ? named.group(2) : element).ifPresent(types::add);
    }
    return types.isEmpty() || types.size() < elements.size()
        ? Optional.empty()
        : Optional.of(new TupleType(elementNames(elements), types, ignoresUnknownFields).type());
  }
}
