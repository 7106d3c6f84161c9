package host

// UnitView reads the service manager.
type UnitView interface{}

// UnitWriter controls services.
type UnitWriter interface{}
