package io.tenon.connect.converters.delimited;

import io.tenon.connect.core.config.OptionGroup;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The option {@code delimiter}. */
public final class Delimiter {
  private static final String OPTION = "delimiter";
  private static final Pattern CODE = Pattern.compile("\\\\u(\\p{XDigit}{4})");

  private Delimiter() {}

  public static void define(OptionGroup group) {
    group.optional(
        OPTION,
        ConfigDef.Type.STRING,
        ",",
        OptionGroup.parsedBy(Delimiter::parse),
        "The character between fields: one character, `SPACE`, `TAB`, or a code such as"
            + " `\\u0001`.");
  }

  public static char of(AbstractConfig config) {
    return parse(config.getString(OPTION));
  }

  /** Connect trims every option, so white space and control characters need a name or a code. */
  private static char parse(String text) {
    Matcher code = CODE.matcher(text);
    char delimiter;
    if (text.equalsIgnoreCase("SPACE")) {
      delimiter = ' ';
    } else if (text.equalsIgnoreCase("TAB") || text.equals("\\t")) {
      delimiter = '\t';
    } else if (code.matches()) {
      delimiter = (char) HexFormat.fromHexDigits(code.group(1));
    } else if (text.length() == 1) {
      delimiter = text.charAt(0);
    } else {
      throw new IllegalArgumentException(
          "expected one character, SPACE, TAB, or a code such as \\u0001");
    }
    if ("\"\r\n\uFEFF".indexOf(delimiter) >= 0 || Character.isSurrogate(delimiter)) {
      throw new IllegalArgumentException(
          "a double quote, a line end, a byte order mark or a surrogate cannot separate fields");
    }
    return delimiter;
  }
}
