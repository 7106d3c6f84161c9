# The key that opens the encrypted values of the model. Git ignores it: keep a copy somewhere safe.
age_key_file: keys/age.key
