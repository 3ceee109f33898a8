package io.tenon.connect.clickhouse.types;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.core.value.Temporals;
import java.math.RoundingMode;
import java.time.format.DateTimeFormatter;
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

  private final TimeTypes times;
  private final RoundingMode rounding;
  private final boolean ignoresUnknownFields;

  /**
   * {@code format} is the pattern of the column's dates and times as text, or null if it has none.
   */
  public ColumnTypes(
      Temporals temporals,
      boolean usesColumnUnit,
      @Nullable DateTimeFormatter format,
      RoundingMode rounding,
      boolean ignoresUnknownFields) {
    times = new TimeTypes(temporals, usesColumnUnit, format);
    this.rounding = rounding;
    this.ignoresUnknownFields = ignoresUnknownFields;
  }

  /**
   * Returns empty if the sink cannot write the type or any type inside it. Tuple and JSON columns
   * do not unwrap unions: they hold only objects, so they take a union's branches as fields.
   */
  public Optional<ColumnType> of(String type) {
    List<String> arguments = ClickHouseSyntax.arguments(type);
    String family = type.split("\\(", 2)[0];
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
      case "JSON" -> Optional.of(TextTypes.JSON);
      default -> Optional.ofNullable(scalar(family, arguments)).map(ColumnType::unwrappingUnions);
    };
  }

  private @Nullable ColumnType scalar(String family, List<String> arguments) {
    Matcher integer = INTEGER.matcher(family);
    if (integer.matches()) {
      return NumberTypes.integer(Integer.parseInt(integer.group(2)), integer.group(1).isEmpty());
    }
    return switch (family) {
      case "Float32" -> NumberTypes.FLOAT32;
      case "Float64" -> NumberTypes.FLOAT64;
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
      case "Date" -> times.date();
      case "Date32" -> times.date32();
      case "DateTime" -> times.dateTime(arguments);
      case "DateTime64" -> times.dateTime64(arguments);
      default -> null;
    };
  }

  private Optional<ColumnType> tuple(List<String> elements) {
    List<String> names = new ArrayList<>();
    List<ColumnType> types = new ArrayList<>();
    for (String element : elements) {
      Matcher named = NAMED.matcher(element);
      if (named.matches()) {
        names.add(ClickHouseSyntax.unquote(named.group(1)));
      }
      of(named.matches() ? named.group(2) : element).ifPresent(types::add);
    }
    return types.isEmpty() || types.size() < elements.size()
        ? Optional.empty()
        : Optional.of(new TupleType(names, types, ignoresUnknownFields).type());
  }
}
