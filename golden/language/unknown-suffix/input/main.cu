#include "status.body"
