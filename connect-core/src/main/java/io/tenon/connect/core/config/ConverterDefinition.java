package io.tenon.connect.core.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;

/**
 * The options of a converter. A worker validates them through this class whenever a connector that
 * names the converter is submitted. A misspelt option is therefore refused for other projects'
 * connectors too.
 */
public final class ConverterDefinition extends ConfigDef {
  @Override
  public List<ConfigValue> validate(Map<String, String> options) {
    List<ConfigValue> values = new ArrayList<>(super.validate(options));
    for (OptionException problem : MisspeltOptions.in(this, options)) {
      ConfigValue value = new ConfigValue(problem.option());
      value.addErrorMessage(problem.getMessage());
      values.add(value);
    }
    return values;
  }
}
