package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.cdc.MySqlLabels;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decodes the values of enums and sets. Canal sends what the binlog holds: the position of an
 * enum's label, or one bit for each member of a set.
 */
final class CanalLabels {
  private static final Pattern NUMBER = Pattern.compile("\\d{1,20}");

  private CanalLabels() {}

  /** Position 0 is the empty text that MySQL stores in place of an invalid label. */
  static Coercion ofEnum(String mysqlType) {
    List<String> labels = MySqlLabels.of(mysqlType);
    return reader(
        labels,
        position -> {
          if (position.compareTo(BigInteger.valueOf(labels.size())) > 0) {
            throw noSuchLabel(labels);
          }
          return position.signum() == 0 ? "" : labels.get(position.intValue() - 1);
        });
  }

  static Coercion ofSet(String mysqlType) {
    List<String> labels = MySqlLabels.of(mysqlType);
    return reader(
        labels,
        bits -> {
          if (bits.bitLength() > labels.size()) {
            throw noSuchLabel(labels);
          }
          return IntStream.range(0, labels.size())
              .filter(bits::testBit)
              .mapToObj(labels::get)
              .collect(Collectors.joining(","));
        });
  }

  /** Other producers of Canal's format may send the label itself. */
  private static Coercion reader(List<String> labels, Function<BigInteger, String> byNumber) {
    return value -> {
      if (!NUMBER.matcher((String) value).matches()) {
        return value;
      } else if (labels.isEmpty()) {
        throw new BadRecordException(
            "the value is the number of a label, and mysqlType lists no labels; if TiCDC wrote the"
                + " event, set content-compatible=true in its sink URI");
      }
      return byNumber.apply(new BigInteger((String) value));
    };
  }

  private static BadRecordException noSuchLabel(List<String> labels) {
    return new BadRecordException(
        "the number is past the " + labels.size() + " labels that mysqlType lists");
  }
}
